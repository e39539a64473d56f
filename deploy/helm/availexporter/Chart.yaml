apiVersion: v2
name: availexporter
description: Tells, for every pod, whether it takes traffic and, if not, whether that was meant.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [prometheus, exporter, availability, graceful-shutdown]
