package main

import (
	"net"
	"time"
)

// oneWay is half of the round trip to a far cluster.
const oneWay = 15 * time.Millisecond

// listenFar relays loopback connections to the server, late in both directions.
func listenFar(server string) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", server)
			if err != nil {
				_ = near.Close()
				continue
			}
			go relayLate(near, far)
			go relayLate(far, near)
		}
	}()
	return listener, nil
}

// relayLate delays each packet without holding up the next.
func relayLate(from, to net.Conn) {
	type packet struct {
		due  time.Time
		data []byte
	}
	inTransit := make(chan packet, 4096)
	go func() {
		defer close(inTransit)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			inTransit <- packet{time.Now().Add(oneWay), append([]byte(nil), buffer[:n]...)}
		}
	}()
	for p := range inTransit {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // the other direction finds out that the connection is gone
	}
	_ = to.Close()
}
