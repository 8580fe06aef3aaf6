---
calico_connection: {}
calico_common_control_plane_host: ""
