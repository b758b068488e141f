package process

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// Port is a TCP port on the loopback interface.
type Port int

func (p Port) String() string { return strconv.Itoa(int(p)) }

// Address is host and port, as listeners take them.
func (p Port) Address() string { return "127.0.0.1:" + p.String() }

var handedOut sync.Map

// FreePort returns a port that nothing listens on, and never the same one twice. It lies below the range that
// kernels give to outgoing connections, so none of those takes it before, or between, a server's runs.
func FreePort() Port {
	const first, count = 12000, 20000
	var err error
	for range count {
		port := Port(first + rand.IntN(count))
		if _, taken := handedOut.LoadOrStore(port, true); taken {
			continue
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", port.Address()); err == nil {
			listener.Close()
			return port
		}
	}
	panic(fmt.Sprintf("cannot listen on the loopback interface: %v", err))
}

// Answers returns a Spec.Ready that passes when url answers 200.
func Answers(client *http.Client, url string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := Get(ctx, client, url)
		return err
	}
}

// Get returns the body at url. Any status but 200 is an error.
func Get(ctx context.Context, client *http.Client, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s: %s", url, response.Status, body)
	}
	return body, err
}
