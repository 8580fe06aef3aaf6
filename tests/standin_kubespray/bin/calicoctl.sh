#!/bin/sh
echo "calicoctl was called" >&2
exit 1
