"""Generated host policy, and what Calico's own Felix and the kernel make of it."""
