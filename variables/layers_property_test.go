package variables_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/variables"
)

// layerValues are drawn from few names, so that layers often meet. The maps stand for a user's shell and a label's value.
type layerValues struct {
	users, labels map[string]string
	servers       []string
}

func drawLayer(t *rapid.T, name string) layerValues {
	names := rapid.SampledFrom([]string{"a", "b", "c", "d"})
	return rapid.Custom(func(t *rapid.T) layerValues {
		pairs := rapid.MapOfN(names, rapid.SampledFrom([]string{"x", "x", "y"}), 0, 2)
		return layerValues{pairs.Draw(t, "users"), pairs.Draw(t, "labels"), rapid.SliceOfNDistinct(names, 0, 2, rapid.ID).Draw(t, "servers")}
	}).Draw(t, name)
}

// values leaves out each empty variable, unless optOut is true.
func (l layerValues) values(optOut bool) hook.Values {
	users := []map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(l.users)) {
		users = append(users, map[string]string{"name": name, "shell": "/bin/" + l.users[name]})
	}
	values := hook.Values{}
	if len(l.users) > 0 || optOut {
		values["users"] = hook.JSON(users)
	}
	if len(l.labels) > 0 || optOut {
		values["node"] = `{"labels":` + hook.JSON(l.labels) + `}`
	}
	if len(l.servers) > 0 || optOut {
		values["ntp"] = `{"servers":` + hook.JSON(append([]string{}, l.servers...)) + `}`
	}
	return values
}

func entryOf(name string, values hook.Values, more string) string {
	set := "certificateRenewal: {daysBeforeExpiry: 30}"
	for _, variable := range slices.Sorted(maps.Keys(values)) {
		set += ", " + variable + ": " + values[variable]
	}
	return fmt.Sprintf("- {name: %s, %s set: {%s}}\n", name, more, set)
}

// drawLayered draws a Cluster with every kind of layer. It also returns the enforced entries that select it.
func drawLayered(t *rapid.T) (c hook.Cluster, enforced []layerValues) {
	entries := "values:\n"
	for i := range rapid.IntRange(1, 4).Draw(t, "entries") {
		l, enforce, env := drawLayer(t, "entry"), rapid.Bool().Draw(t, "enforce"), rapid.SampledFrom([]string{"", "prod", "dev"}).Draw(t, "env")
		more := fmt.Sprintf("enforce: %t,", enforce)
		if env != "" {
			more += " clusterSelector: {matchLabels: {env: " + env + "}},"
		}
		entries += entryOf(fmt.Sprint("entry", i), l.values(false), more)
		if enforce && env != "dev" {
			enforced = append(enforced, l)
		}
	}
	given := settings{"pack": entries, "overrides": rapid.SampledFrom([]string{"Replace", "Merge"}).Draw(t, "overrides")}
	for name, value := range drawLayer(t, "class").values(false) {
		given["values."+name] = value
	}
	optOut := rapid.Bool()
	return hook.Cluster{
		Settings: given, Labels: map[string]string{"env": "prod"}, Values: drawLayer(t, "cluster").values(optOut.Draw(t, "opt out")),
		Pools: []hook.Template{{Name: hook.Worker}, {Name: "other", Overrides: drawLayer(t, "override").values(optOut.Draw(t, "opt out"))}},
	}, enforced
}

func specsOf(patched hook.Patched) map[string]string {
	specs := map[string]string{}
	for _, uid := range kubeadmTemplates {
		specs[uid] = patched.Spec(uid)
	}
	return specs
}

func TestMergingIsRepeatable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, _ := drawLayered(t)
		first, firstErr := hook.Call(c.Request())

		// Another replica compiles the pack anew, and Cluster API may send the same things in another order.
		request := c.Request()
		slices.Reverse(request.Variables)
		slices.Reverse(request.Items)
		second, secondErr := hook.CallWith(variables.NewPacks(&hook.Installed{}), request)
		if diff := cmp.Diff(fmt.Sprint(firstErr), fmt.Sprint(secondErr)) + cmp.Diff(specsOf(first), specsOf(second)); diff != "" {
			t.Fatalf("two calls differ:\n%s", diff)
		}
		if again, _ := hook.Call(first.GeneratePatchesRequest); len(again.Changed) > 0 {
			t.Fatalf("a second pass changes %v", again.Changed)
		}
	})
}

func TestAnEnforcedFieldHoldsOrTheCallFails(t *testing.T) {
	var held, refused int
	rapid.Check(t, func(t *rapid.T) {
		c, enforced := drawLayered(t)
		patched, err := hook.Call(c.Request())
		if err != nil {
			refused++
			for line := range strings.SplitSeq(err.Error(), "\n") {
				if len(enforced) == 0 || !strings.Contains(line, ": is enforced ") && !strings.HasPrefix(line, "and ") {
					t.Fatalf("the call failed for another reason: %v", err)
				}
			}
			return
		}
		for _, l := range enforced {
			held++
			for _, uid := range kubeadmTemplates {
				spec := patched.Kubeadm(uid)
				var got []string
				for _, user := range spec.Users {
					got = append(got, user.Name+" "+user.Shell)
				}
				for _, flag := range spec.JoinConfiguration.NodeRegistration.KubeletExtraArgs {
					got = append(got, strings.Split(*flag.Value, ",")...)
				}
				got = append(got, spec.NTP.Servers...)
				want := slices.Clone(l.servers)
				for name, shell := range l.users {
					want = append(want, name+" /bin/"+shell)
				}
				for key, value := range l.labels {
					want = append(want, key+"="+value)
				}
				if slices.ContainsFunc(want, func(item string) bool { return !slices.Contains(got, item) }) {
					t.Fatalf("%s has %q, and %q is enforced", uid, got, want)
				}
			}
		}
	})
	if held == 0 || refused == 0 {
		t.Errorf("the cases do not cover both outcomes: %d held, %d refused", held, refused)
	}
}

// The frozen outputs say what the release makes of a value. This test adds the release's rule for which value it takes.
func TestWithoutPacksEachValueReplacesTheOneBelow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		class, own := drawLayer(t, "class").values(false), drawLayer(t, "cluster").values(rapid.Bool().Draw(t, "opt out"))
		override := drawLayer(t, "override").values(rapid.Bool().Draw(t, "opt out"))
		c := hook.Cluster{Settings: settings{}, Values: own, Pools: []hook.Template{{Name: hook.Worker}, {Name: "other", Overrides: override}}}
		for name, value := range class {
			c.Settings["values."+name] = value
		}
		patched, flat := c.Patch(t), hook.Values{}
		for i, values := range []hook.Values{class, own, override} {
			maps.Copy(flat, values)
			if uid := []string{"", hook.Worker, "other"}[i]; uid != "" {
				if diff := cmp.Diff(hook.Cluster{Values: flat}.Patch(t).Spec(hook.Worker), patched.Spec(uid)); diff != "" {
					t.Fatalf("%s:\n%s", uid, diff)
				}
			}
		}
	})
}

// patchesOf returns the patches of a Cluster that must be accepted, by their templates' UIDs.
func patchesOf(t hook.T, c hook.Cluster) map[string]string {
	t.Helper()
	response := answer(t, c.Request())
	if response.Status != runtimehooksv1.ResponseStatusSuccess {
		t.Fatalf("the hook failed: %s", response.Message)
	}
	patches := map[string]string{}
	for _, item := range response.Items {
		patches[string(item.UID)] = string(item.Patch)
	}
	return patches
}

func TestLayersThatAddNothingRollNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCluster(t)(apiVersions.Draw(t, "version"))
		want := patchesOf(t, c)
		check := func(what string, c hook.Cluster, key, value string) {
			c.Settings = maps.Clone(c.Request().Settings)
			c.Settings[key] = value
			if diff := cmp.Diff(want, patchesOf(t, c)); diff != "" {
				t.Fatalf("%s changes the output:\n%s", what, diff)
			}
		}
		check("overrides: Replace", c, "overrides", "Replace")
		check("an entry for other Clusters", c, "pack", "values:\n"+entryOf("a", hook.Values{"users": "[{name: x}]", "kubelet": "{maxPods: 1}"}, "clusterSelector: {matchLabels: {a: b}},"))

		c.Pools[1].Overrides = nil
		want = patchesOf(t, c)
		check("overrides: Merge with no override", c, "overrides", "Merge")
		if len(c.Values) > 0 {
			var set []string
			for _, v := range c.Request().Variables[:len(c.Values)] {
				set = append(set, fmt.Sprintf("%q: %s", v.Name, v.Value.Raw))
			}
			pack := `{"values": [{"name": "a", "set": {` + escapeForYAML(strings.Join(set, ", ")) + `}}]}`
			check("a pack that repeats the Cluster's values", c, "pack", pack)
			c.Values = nil
			check("moving the values into a pack", c, "pack", pack)
		}
	})
}

// escapeForYAML escapes the characters that JSON may hold as they are, and YAML may not.
var escapeForYAML = strings.NewReplacer("\u0085", `\u0085`, "\ufeff", `\ufeff`).Replace
