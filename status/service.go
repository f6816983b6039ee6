package status

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
)

// judgeService does not wait for endpoints: those are the readiness of the workload behind it.
func judgeService(s Subject, service *corev1.Service) Verdict {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return Verdict{State: Ready}
	}
	if addresses := service.Status.LoadBalancer.Ingress; len(addresses) > 0 {
		return addressed(cmp.Or(addresses[0].Hostname, addresses[0].IP))
	}
	if len(service.Spec.ExternalIPs) > 0 {
		return addressed(service.Spec.ExternalIPs[0])
	}
	verdict := awaiting("NoAddress", "waiting for a load balancer's address")
	verdict.Hint = "if this cluster has no load balancers, " + skipWaitAdvice
	if event := latestEvent(warningsFor(s).aboutSubject(), nil); event != nil {
		return verdict.troubledBy(Trouble{Class: Passing, Cause: NetworkFailing, Message: withDetail("its load balancer has no address", event.Message)})
	}
	return verdict
}

func addressed(address string) Verdict {
	return Verdict{State: Ready, Reason: "HasAddress", Message: address}
}
