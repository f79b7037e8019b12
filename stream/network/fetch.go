package network

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/oddcam/oddcam/stream/internal/store"
)

// publisher has the files at a pinned revision. They are in the public domain.
const publisher = "https://raw.githubusercontent.com/dog-qiuqiu/Yolo-Fastest/" +
	"96a2900d163196c396e73f3fdab04ca4dd9a2f70/ModelZoo/yolo-fastest-1.1_coco"

// A machine with no connection must soon know it, and a slow one may take its time.
const connectTimeout, answerTimeout, fetchTimeout = 3 * time.Second, 10 * time.Second, 10 * time.Minute

// Usual returns the network that was installed with the program, or else the one in the user's cache,
// which may have yet to be fetched.
func Usual() (*Network, error) {
	if program, err := os.Executable(); err == nil {
		if n, err := Open(filepath.Join(program, "../../share/oddcam/network")); err == nil {
			return n, nil
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	return Published(filepath.Join(cache, "oddcam", "network"), publisher), nil
}

// Fetch downloads the files, unless they are there. A file appears whole and checked, or not at all.
func (n *Network) Fetch(ctx context.Context) error {
	if n.isReady.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	client := &http.Client{Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: answerTimeout, ResponseHeaderTimeout: answerTimeout, DisableKeepAlives: true,
	}}
	counter := &counter{tell: n.Progress}
	for _, f := range files {
		data, err := download(ctx, client, n.publisher+"/"+f.name, f.size, counter)
		if err == nil {
			err = f.check(data)
		}
		if err == nil {
			err = store.Folder(n.folder).Write(ctx, f.name, data)
		}
		if err != nil {
			return fmt.Errorf("downloading %s: %w", f.name, err)
		}
	}
	n.isReady.Store(true)
	return nil
}

func download(ctx context.Context, client *http.Client, url string, size int64, progress io.Writer) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the long URL
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(io.TeeReader(io.LimitReader(response.Body, size), progress))
}

// A counter tells what share of the files has been written to it.
type counter struct {
	tell  func(share float64)
	bytes int
}

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += len(p)
	if c.tell != nil {
		c.tell(float64(c.bytes) / float64(layers.size+weights.size))
	}
	return len(p), nil
}
