package packcache

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/util/retry"
)

// A pack cannot be edited, but it can be deleted and created again with another spec. A replica whose watch is behind
// would then answer with the old spec, and one that has just started with the new, and machines would roll back and forth.
//
// So each replica records in one Lease which specs it answers with, before it does. It records no spec that differs from
// another replica's. The new spec is therefore used only once every replica has let go of the old one, or has been
// silent for so long that it has stopped answering.
const (
	// recordsAnnotation holds the record of each replica, by its identity, in JSON.
	recordsAnnotation = "capivara.dev/packs"

	renewPeriod = time.Minute
	// A replica answers for answerPeriod after it has last renewed its record, and the others honour that for recordLifetime.
	// The difference allows for their clocks.
	answerPeriod   = 10 * time.Minute
	recordLifetime = 15 * time.Minute

	agreeRetry   = time.Second
	agreeTimeout = 10 * time.Second
)

// Replica says where the replicas of one installation agree on their packs.
type Replica struct {
	// Lease is the same for all of them, and Identity differs.
	Lease    metav1.ObjectMeta
	Identity string
}

type record struct {
	Renewed metav1.Time `json:"renewed"`
	// Specs has a digest of each pack's spec, by the pack's name.
	Specs map[string]string `json:"specs"`
}

// agreement writes one replica's record.
type agreement struct {
	Replica
	leases coordinationclient.LeaseInterface
}

// propose makes the specs this replica's record, without those that another replica has with another digest. It returns
// that replica's identity for each of those.
func (a agreement) propose(ctx context.Context, specs map[string]string) (heldBy map[string]string, err error) {
	ctx, cancel := context.WithTimeout(ctx, agreeTimeout)
	defer cancel()
	isRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(retry.DefaultRetry, isRace, func() error {
		lease, err := a.leases.Get(ctx, a.Lease.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			lease = &coordinationv1.Lease{ObjectMeta: *a.Lease.DeepCopy()}
		} else if err != nil {
			return err
		}
		before := lease.Annotations[recordsAnnotation]
		heldBy, err = a.edit(lease, specs)
		switch {
		case err != nil || lease.Annotations[recordsAnnotation] == before:
		case lease.ResourceVersion == "":
			_, err = a.leases.Create(ctx, lease, metav1.CreateOptions{})
		default:
			_, err = a.leases.Update(ctx, lease, metav1.UpdateOptions{})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the replicas cannot agree on their packs through the Lease %s/%s: %w", a.Lease.Namespace, a.Lease.Name, err)
	}
	return heldBy, nil
}

func (a agreement) edit(lease *coordinationv1.Lease, specs map[string]string) (heldBy map[string]string, err error) {
	records := map[string]record{}
	if text, found := lease.Annotations[recordsAnnotation]; found {
		if err := json.Unmarshal([]byte(text), &records); err != nil {
			return nil, err
		}
	}
	last := records[a.Identity]
	maps.DeleteFunc(records, func(identity string, r record) bool {
		return identity == a.Identity || time.Since(r.Renewed.Time) > recordLifetime
	})
	own := record{Renewed: metav1.Now(), Specs: maps.Clone(specs)}
	heldBy = map[string]string{}
	for identity, other := range records {
		for name, digest := range other.Specs {
			if wanted, found := specs[name]; found && wanted != digest {
				heldBy[name] = max(heldBy[name], identity)
				delete(own.Specs, name)
			}
		}
	}
	// A replica that waits for another looks often, and need not write each time.
	if maps.Equal(own.Specs, last.Specs) && time.Since(last.Renewed.Time) < renewPeriod/2 {
		own.Renewed = last.Renewed
	}
	if len(own.Specs) > 0 {
		records[a.Identity] = own
	}
	text, err := json.Marshal(records)
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, recordsAnnotation, string(text))
	return heldBy, err
}

func heldByMessage(identity string) string {
	return fmt.Sprintf("the replica %s still answers with an earlier pack of this name and another spec, so classes do not find this one; "+
		"give it a new name, or wait until that replica has seen the change, or has been gone for %v minutes", identity, recordLifetime.Minutes())
}
