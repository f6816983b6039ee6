package render

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
)

// maxResult bounds what a worker sends, as the controller's own memory has to hold it.
const maxResult = 32 << 20

var errTooLarge = fmt.Errorf("it renders to more than the limit of %d MiB; split it into several apps", maxResult>>20)

// pipe carries frames between the pool and a worker. Each is its length in four bytes, and then its data.
type pipe struct {
	in  io.Reader
	out io.Writer
	// maxIn is the length of the longest frame that is read.
	maxIn uint32
}

func (p pipe) write(data []byte) error {
	if uint64(len(data)) > math.MaxUint32 {
		return errors.New("a message is too long for the pipe")
	}
	if _, err := p.out.Write(binary.BigEndian.AppendUint32(nil, uint32(len(data)))); err != nil || len(data) == 0 {
		return err
	}
	_, err := p.out.Write(data)
	return err
}

func (p pipe) read() ([]byte, error) {
	var header [4]byte
	if _, err := io.ReadFull(p.in, header[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > p.maxIn {
		return nil, errTooLarge
	}
	data := make([]byte, size)
	_, err := io.ReadFull(p.in, data)
	return data, err
}

func (p pipe) send(message any) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return p.write(data)
}

func (p pipe) receive(message any) error {
	data, err := p.read()
	if err != nil {
		return err
	}
	if json.Unmarshal(data, message) != nil {
		// The decoder's error may quote a value.
		return errors.New("a message on the pipe is not valid")
	}
	return nil
}
