#!/bin/sh
# Furnishes a private mount namespace as a node, and becomes its sshd. See sshd.py.
# Usage: ssh_node.sh PASSWORD_HASH SSHD_COMMAND...
set -eu
hash=$1
shift
if [ $$ -ne 1 ]; then
    echo "$0 must be the first process of its own namespaces" >&2
    exit 1
fi

mount -t tmpfs -o mode=755 node /run
mount -t tmpfs -o mode=1777 node /var/tmp
mkdir -p /run/sshd /run/etc/upper /run/etc/work /run/home/root /run/noexec /run/small
mount -t overlay -o lowerdir=/etc,upperdir=/run/etc/upper,workdir=/run/etc/work node /etc
# The machine's own credentials may name a real cluster.
for folder in /etc/calico /etc/cni /etc/kubernetes; do
    if [ -d $folder ]; then mount -t tmpfs -o mode=755 node $folder; fi
done
mount -t tmpfs -o mode=1777,noexec node /run/noexec
mount -t tmpfs -o mode=1777,size=64k node /run/small

echo 'root:x:0:0::/run/home/root:/bin/sh' >/etc/passwd
echo 'root:*:20000::::::' >/etc/shadow
echo 'root:x:0:' >/etc/group
add_user() {
    echo "$1:x:$2:$2::$3:/bin/sh" >>/etc/passwd
    echo "$1:$hash:20000::::::" >>/etc/shadow
    echo "$1:x:$2:" >>/etc/group
    [ "$3" = /nonexistent ] || install -d -o "$2" -g "$2" "$3"
}
add_user sshd 60000 /nonexistent
add_user admin 60001 /run/home/admin
add_user prompted 60002 /run/home/prompted
add_user service 60003 /run/home/service
add_user homeless 60004 /nonexistent

cat >/etc/sudoers <<'RULES'
Defaults !fqdn, !lecture, !syslog, timestamp_timeout=0
root ALL=(ALL) ALL
admin ALL=(ALL) NOPASSWD: ALL
prompted ALL=(ALL) ALL
RULES
# sudo looks up the machine's name, and must not ask DNS.
echo "127.0.0.1 localhost $(uname -n)" >/run/etc/hosts
touch /etc/hosts
mount --bind /run/etc/hosts /etc/hosts

exec "$@"
