package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"golang.org/x/sync/errgroup"
)

// gateway has many clients call an echo tool at once, each with one call in flight.
func (s settings) gateway(server string) ([]figure, error) {
	var group errgroup.Group
	ready := make(chan struct{})
	each := max(1, s.calls/s.clients)
	replies := make([][][]byte, s.clients)
	for n := range s.clients {
		c, err := s.connect(server)
		if err != nil {
			return nil, err
		}
		defer c.close()
		tool, err := c.echoTool()
		if err != nil {
			return nil, err
		}
		requests := make([][]byte, each)
		for i := range requests {
			params := object{"name": tool, "arguments": object{"text": greeting(n, i)}}
			requests[i] = request(i+1, "tools/call", params)
		}
		group.Go(func() (err error) {
			<-ready
			replies[n], err = c.exchange(requests, 1)
			return err
		})
	}
	began := time.Now()
	close(ready)
	err := group.Wait()
	rate := float64(each*s.clients) / time.Since(began).Seconds()
	for n := range replies {
		for i, reply := range replies[n] {
			id, text, failed := textOf(reply)
			if id != i+1 || text != greeting(n, i) {
				return nil, cmp.Or(failed, fmt.Errorf("a client got another's reply: %.200s", reply))
			}
		}
	}
	return []figure{{fmt.Sprint(s.clients, " clients"), "calls/s", rate}}, err
}

func greeting(client, call int) string { return fmt.Sprintf("call %d of client %d", call, client) }

func (c *client) echoTool() (string, error) {
	list, err := c.ask(request(0, "tools/list", object{}))
	if err != nil {
		return "", err
	}
	found := regexp.MustCompile(`"name":"(\w*echo)"`).FindSubmatch(list)
	if found == nil {
		return "", errors.New("it has no tool whose name ends in echo; give it `bench echo` as an upstream")
	}
	return string(found[1]), nil
}
