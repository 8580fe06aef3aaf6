---
calico_connection: {}
calico_common_control_plane_host: ""
calico_common_cni_config_dir: /etc/cni/net.d
