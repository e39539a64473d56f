# See /usr/share/availexporter/docs/configuration.md. After a change, run `systemctl reload availexporter`.

# To take events, put a secret in /etc/availexporter/token that the group availexporter can read.
#events:
#  token_file: token

jobs:
#  - name: orders
#    static_configs:
#      - targets: [localhost:8080]
