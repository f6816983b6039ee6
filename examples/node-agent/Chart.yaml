apiVersion: v2
name: node-agent
description: A pod on every node, with a check that runs before each rollout
version: 0.1.0
