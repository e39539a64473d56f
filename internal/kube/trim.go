package kube

import (
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// trim reduces an API object to what we use. Environments, arguments and volumes are never kept.
func trim(object any) metav1.Object {
	switch o := object.(type) {
	case *corev1.Pod:
		return trimPod(o)
	case *corev1.Event:
		return trimEvent(o)
	case *corev1.Namespace:
		return &namespace{trimMeta(&o.ObjectMeta)}
	case *appsv1.ReplicaSet:
		return trimReplicaSet(o)
	case *appsv1.Deployment:
		return trimDeployment(o)
	case *appsv1.StatefulSet:
		return trimStatefulSet(o)
	case *appsv1.DaemonSet:
		return trimDaemonSet(o)
	}
	return object.(metav1.Object) // Trimmed already.
}

func trimMeta(m *metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: m.Namespace, Name: m.Name, UID: m.UID, CreationTimestamp: m.CreationTimestamp,
		DeletionTimestamp: m.DeletionTimestamp, DeletionGracePeriodSeconds: m.DeletionGracePeriodSeconds,
	}
}

type namespace struct{ metav1.ObjectMeta }

// kill is the kubelet's event for the start of a container's stop. Nothing else names a failed probe as the cause.
type kill struct {
	metav1.ObjectMeta
	of      corev1.ObjectReference
	byProbe bool
	at      time.Time
}

func trimEvent(event *corev1.Event) *kill {
	return &kill{
		ObjectMeta: trimMeta(&event.ObjectMeta),
		of:         corev1.ObjectReference{UID: event.InvolvedObject.UID, FieldPath: event.InvolvedObject.FieldPath},
		byProbe:    strings.Contains(event.Message, "failed liveness probe") || strings.Contains(event.Message, "failed startup probe"),
		at:         event.LastTimestamp.Time,
	}
}
