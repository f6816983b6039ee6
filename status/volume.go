package status

import corev1 "k8s.io/api/core/v1"

func judgeVolume(_ Subject, volume *corev1.PersistentVolume) Verdict {
	switch phase := volume.Status.Phase; phase {
	case corev1.VolumeAvailable, corev1.VolumeBound:
		return Verdict{State: Ready, Reason: string(phase)}
	case corev1.VolumeReleased:
		return Verdict{State: Ready, Reason: string(phase), Message: "released by its claim; no other can bind until spec.claimRef is cleared"}
	case corev1.VolumeFailed:
		return Verdict{}.troubledBy(Trouble{Class: Suspect, Cause: VolumeFailing, Message: withDetail("it could not be reclaimed", volume.Status.Message)})
	}
	return awaiting("NotAvailable", "waiting to be available")
}
