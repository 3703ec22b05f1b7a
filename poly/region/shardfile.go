package region

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
)

// A shard file is its first line, the job as a line of JSON, and then in little-endian binary: the index and the
// count of regions; for each of the shard's tasks, its count and its regions; and the SHA-256 of all before.
// The version also stands for the order of the walk and the sketches' mix, which the regions depend on.
const (
	shardMagic  = "tropic shard "
	shardHeader = shardMagic + "1\n"
	regionBytes = 17
)

var errDamaged = errors.New("the shard is truncated or damaged: run its share again")

func (j *shardJob) encoded() []byte {
	line, _ := json.Marshal(j) // it has only strings, numbers and lists
	return append(line, '\n')
}

// Write writes s in the format that [ReadShard] reads.
func (s *Shard) Write(w io.Writer) error {
	hash, order := sha256.New(), binary.LittleEndian
	out := bufio.NewWriter(io.MultiWriter(w, hash)) // keeps its first error for Flush
	buf := append([]byte(shardHeader), s.job.encoded()...)
	_, _ = out.Write(order.AppendUint64(order.AppendUint64(buf, uint64(s.index)), uint64(s.count)))
	for _, t := range s.survey {
		_, _ = out.Write(order.AppendUint64(buf[:0], uint64(len(t.traces))))
		for i, k := range t.sketches {
			buf = order.AppendUint64(buf[:0], math.Float64bits(k.A))
			buf = order.AppendUint32(order.AppendUint32(buf, math.Float32bits(k.B)), math.Float32bits(k.Err))
			_, _ = out.Write(append(buf, byte(t.traces[i])))
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := w.Write(hash.Sum(nil))
	return err
}

// ReadShard reads a shard, and refuses one that is not whole.
func ReadShard(r io.Reader) (*Shard, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	end := len(data) - sha256.Size
	switch start := data[:min(len(data), len(shardHeader))]; {
	case !bytes.HasPrefix([]byte(shardHeader), start) && bytes.HasPrefix(start, []byte(shardMagic)):
		return nil, errors.New("the shard is in a later format: merge it with the version that wrote it")
	case !bytes.HasPrefix([]byte(shardHeader), start):
		return nil, fmt.Errorf("this is not a shard, which starts with %q", shardMagic)
	case end < len(shardHeader) || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]):
		return nil, errDamaged
	}
	s, order := new(Shard), binary.LittleEndian
	line, body, _ := bytes.Cut(data[len(shardHeader):end], []byte("\n"))
	if json.Unmarshal(line, &s.job) != nil || len(body) < 16 || s.job.Shards < 1 || s.job.Shards > MaxShards || order.Uint64(body) >= uint64(s.job.Shards) {
		return nil, errDamaged
	}
	s.index, s.count, body = int(order.Uint64(body)), int64(order.Uint64(body[8:])), body[16:]
	for len(body) > 0 {
		if len(body) < 8 || order.Uint64(body) > uint64(len(body)-8)/regionBytes {
			return nil, errDamaged
		}
		n := int(order.Uint64(body))
		t := taskSurvey{make([]sketch, n), make([]trace, n)}
		for i := range n {
			at := body[8+i*regionBytes:]
			t.sketches[i] = sketch{math.Float64frombits(order.Uint64(at)), math.Float32frombits(order.Uint32(at[8:])), math.Float32frombits(order.Uint32(at[12:]))}
			t.traces[i] = trace(at[16])
		}
		s.survey, body = append(s.survey, t), body[8+n*regionBytes:]
	}
	return s, nil
}
