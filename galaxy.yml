---
namespace: tortie
name: calico
version: 1.1.0
readme: README.md
authors:
  - The Tortie contributors
description: Manage Calico straight through its datastore, and replace Kubespray's calicoctl tasks
license:
  - Apache-2.0
tags:
  - calico
  - kubernetes
  - kubespray
  - networking
# For an install from git, which keeps the sources. scripts/package lists the tarball's contents itself.
build_ignore:
  - .*
  - build*
  - dist
  - library/calico_*
  - library/tortie
  - molecule
  - tests
