"""Gives the same objects to calicoctl and to calico_resource. The tests are in tests/integration/resources."""
