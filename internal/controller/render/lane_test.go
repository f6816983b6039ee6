package render

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
)

func TestNamespacesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLane(1)
		if !l.tryEnter("a") || l.tryEnter("b") || l.holdsUp("a") {
			t.Fatal("an empty lane of one place took none, or two")
		}
		givingUp, giveUp := context.WithCancel(t.Context())
		defer giveUp()
		var entered []string
		for _, namespace := range strings.Fields("a a b b gone b c") {
			ctx := t.Context()
			if namespace == "gone" {
				ctx = givingUp
			}
			go func() {
				if l.enter(ctx, namespace) == nil {
					entered = append(entered, namespace)
					l.leave(namespace)
				}
			}()
			synctest.Wait()
		}
		giveUp()
		synctest.Wait()
		if !l.holdsUp("a") {
			t.Error("the lane does not know that others wait")
		}
		l.leave("a")
		synctest.Wait()
		if got := strings.Join(entered, " "); got != "b c a b a b" {
			t.Errorf("they entered in the order %s", got)
		}
		if len(l.inside)+len(l.waiting)+len(l.turns) > 0 {
			t.Errorf("the lane still holds %v, %v and %v", l.inside, l.waiting, l.turns)
		}
	})
}

func TestNamespaceHasOnePlace(t *testing.T) {
	l := newLane(2)
	if !l.tryEnter("a") || l.tryEnter("a") || !l.tryEnter("b") {
		t.Error("one namespace took both places")
	}
}
