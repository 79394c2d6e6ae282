// Package engine speaks HTTP to Elasticsearch and OpenSearch.
package engine

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/windlass-operator/windlass/internal/bounded"
	"github.com/windlass-operator/windlass/internal/engine/dialect"
)

const (
	// attempts is how many nodes a request is tried on.
	attempts = 3
	// masterWait is how long a node may wait for an election before it answers that there is no master.
	masterWait = 2 * time.Second
	// briefTimeout bounds the reads that take no work, so that a node that never answers is soon passed over.
	briefTimeout = 15 * time.Second
	dialTimeout  = 2 * time.Second
	// headerBuffer is enough, since TLS buffers too and a large body goes around it.
	headerBuffer = 1 << 10
)

// Connections is how many requests can go at once, again and again, without new handshakes.
const Connections = 16

// Node is where one node takes requests.
type Node struct {
	Name string
	// URL has a scheme, a host and a port.
	URL string
}

// Config is how to reach one cluster.
type Config struct {
	Engine             dialect.Engine
	Username, Password string
	// EarlierPasswords are tried on a node that refuses Password.
	EarlierPasswords []string
	TLS              *tls.Config
	Timeout          time.Duration
	// Dial, if set, opens the connections.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	config Config
	http   *http.Client

	mu    sync.Mutex
	nodes []Node
	// favourite is the node that is asked first.
	favourite string
}

// New returns a Client that knows no node yet.
func New(config Config) *Client {
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	}
	return &Client{config: config, http: &http.Client{
		// No proxy and no redirect: the credentials go to the cluster's own Pods and nowhere else.
		Transport: &http.Transport{
			TLSClientConfig:     config.TLS,
			DialContext:         config.Dial,
			TLSHandshakeTimeout: briefTimeout,
			MaxIdleConnsPerHost: Connections,
			IdleConnTimeout:     time.Minute,
			ReadBufferSize:      headerBuffer,
			WriteBufferSize:     headerBuffer,
			// An engine compresses on its network threads, and most answers are tiny.
			DisableCompression: true,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// SetNodes replaces the nodes that may be asked. The best come first.
func (c *Client) SetNodes(nodes []Node) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nodes = nodes
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// prefer makes a node the first to be asked, and reports whether that is a change that can take effect.
func (c *Client) prefer(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.favourite == name || !slices.ContainsFunc(c.nodes, func(n Node) bool { return n.Name == name }) {
		return false
	}
	c.favourite = name
	// Connections to the last one would idle for a minute, which in a fleet is much of the operator's memory.
	c.http.CloseIdleConnections()
	return true
}

// candidates starts at the favourite and goes round, so that failures move on through all the nodes.
func (c *Client) candidates() []Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	start := max(0, slices.IndexFunc(c.nodes, func(n Node) bool { return n.Name == c.favourite }))
	ring := slices.Concat(c.nodes[start:], c.nodes[:start])
	return ring[:min(len(ring), attempts+1)]
}

// passOver makes the next node the favourite.
func (c *Client) passOver() {
	if nodes := c.candidates(); len(nodes) > 1 {
		c.prefer(nodes[1].Name)
	}
}

type request struct {
	method, path string
	query        url.Values
	body         any
	// timeout, if set, replaces the configured one.
	timeout time.Duration
	// also is a status besides 2xx whose body is a normal answer.
	also int
	// user, if set, replaces the configured one.
	user *url.Userinfo
}

func get(path string, query url.Values) request {
	return request{method: http.MethodGet, path: path, query: query}
}

// onMaster bounds the wait for an elected master.
func (c *Client) onMaster(r request, wait time.Duration) request {
	if r.query == nil {
		r.query = url.Values{}
	}
	r.query.Set(c.config.Engine.Traits().MasterTimeoutParam, millis(wait))
	return r
}

func (c *Client) brief(r request) request {
	r.timeout = min(briefTimeout, c.config.Timeout)
	return r
}

func millis(d time.Duration) string { return fmt.Sprintf("%dms", d.Milliseconds()) }

// do tries the next node when one cannot be reached, has no master or does not yet know the password.
// Every request that Windlass makes can be repeated safely, or its caller clears away what a repeat leaves.
func (c *Client) do(ctx context.Context, r request, answer any) error {
	nodes := c.candidates()
	if len(nodes) == 0 {
		return ErrNoNode
	}
	var telling error
	for i, node := range nodes[:min(len(nodes), attempts)] {
		err := c.send(ctx, node, r, answer)
		refusal, refused := errors.AsType[*Error](err)
		if err == nil || ctx.Err() != nil || refused && !refusal.local() {
			return err
		}
		c.prefer(nodes[(i+1)%len(nodes)].Name)
		// What a node said tells more than a connection that failed.
		if telling == nil || refused && !IsNoMaster(telling) {
			telling = err
		}
	}
	return telling
}

func (c *Client) send(ctx context.Context, node Node, r request, answer any) error {
	if r.user != nil || c.config.Username == "" {
		return c.sendOnce(ctx, node, r, answer)
	}
	var err error
	for _, password := range slices.Concat([]string{c.config.Password}, c.config.EarlierPasswords) {
		r.user = url.UserPassword(c.config.Username, password)
		if err = c.sendOnce(ctx, node, r, answer); !hasStatus(err, http.StatusUnauthorized) {
			break
		}
	}
	return err
}

func (c *Client) sendOnce(ctx context.Context, node Node, r request, answer any) error {
	if r.timeout == 0 {
		r.timeout = c.config.Timeout
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()

	var body io.Reader
	if r.body != nil {
		encoded, err := json.Marshal(r.body)
		if err != nil {
			return err
		}
		body = bytes.NewReader(encoded)
	}
	req, err := http.NewRequestWithContext(ctx, r.method, node.URL+r.path, body)
	if err != nil {
		return err
	}
	req.URL.RawQuery = r.query.Encode()
	req.Header.Set("Accept", "application/json")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if password, set := r.user.Password(); set {
		req.SetBasicAuth(r.user.Username(), password)
	}

	resp, err := c.http.Do(req)
	if err != nil {
		return rootCause(err)
	}
	defer resp.Body.Close() //nolint:errcheck // The answer has been read, or has failed, by then.
	if resp.StatusCode/100 != 2 && resp.StatusCode != r.also {
		return readError(r, resp)
	}
	if err := bounded.Decode(ctx, cancel, resp.Body, answer); err != nil {
		return fmt.Errorf("reading the answer to %s %s: %w", r.method, r.path, rootCause(err))
	}
	return nil
}
