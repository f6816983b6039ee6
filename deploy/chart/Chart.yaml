apiVersion: v2
name: settle-controller
description: Keeps Apps deployed, and says why when one cannot be.
type: application
version: 0.1.0
# The tag of an image that is built outside a release. A release's chart has the release's version in both places.
appVersion: dev
kubeVersion: ">=1.29.0-0"
