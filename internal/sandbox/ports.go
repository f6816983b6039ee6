package sandbox

import (
	"errors"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

var errPortTaken = errors.New("another process took its port")

type ports struct{ etcd, etcdPeer, api, kubelet, kwok int }

// freePorts holds each port until all are chosen, so that they differ.
func freePorts() (ports, error) {
	var p ports
	for _, port := range []*int{&p.etcd, &p.etcdPeer, &p.api, &p.kubelet, &p.kwok} {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			return ports{}, err
		}
		defer func() { _ = listener.Close() }()
		*port = listener.Addr().(*net.TCPAddr).Port
	}
	return p, nil
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func httpsURL(port int) string { return "https://" + address(port) }

func listening(port int) error {
	conn, err := net.Dial("tcp", address(port))
	if err != nil {
		return err
	}
	return conn.Close()
}
