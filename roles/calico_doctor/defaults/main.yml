---
calico_doctor_markdown: ""
calico_doctor_fail_on: never
calico_doctor_certificate_days: 30
calico_doctor_timeout: 10
