package write

import (
	"context"
	"encoding/json"
	"net/http"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/cluster"
)

// sendNow is one server-side apply, tried again while the server is catching up with an earlier write.
func (w *Writer) sendNow(ctx context.Context, job Job, object *unstructured.Unstructured, force bool) (*unstructured.Unstructured, error) {
	apply := func(body []byte) (*unstructured.Unstructured, error) {
		request := job.At.Patch(types.ApplyYAMLPatchType, cluster.FieldManager, body)
		request.Query.Set("fieldValidation", "Strict")
		if force {
			request.Query.Set("force", "true")
		}
		return w.do(ctx, job, request)
	}
	for tried := 1; ; tried++ {
		written, err := withoutBlanks(object, apply)
		if job.DryRun || !isCatchingUp(err) && !w.mayBeLoading(job, err) || tried > catchUpAttempts {
			return written, err
		}
		job.delay(err)
		if err := cluster.Pause(ctx, cluster.Backoff(tried)); err != nil {
			return nil, err
		}
	}
}

func (w *Writer) do(ctx context.Context, job Job, request cluster.Request) (*unstructured.Unstructured, error) {
	if job.DryRun && request.Method != http.MethodGet {
		request.Query.Set("dryRun", "All")
		// The webhook may be one that this very input would bring up.
		request.GiveUp = isWebhookDown
	}
	request.OnRetry = job.delay
	response, err := w.Session.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	return cluster.Decode(response.Body)
}

func (j Job) delay(cause error) {
	if j.OnDelay != nil {
		j.OnDelay(classify(cause, j))
	}
}

func (w *Writer) mergePatch(ctx context.Context, job Job, patch any) (*unstructured.Unstructured, error) {
	body, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return w.do(ctx, job, job.At.Patch(types.MergePatchType, cluster.FieldManager, body))
}
