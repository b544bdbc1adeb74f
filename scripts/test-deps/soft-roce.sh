#!/bin/bash
# Fetches the kernel of the guest in which the RDMA tests run.
set -euo pipefail
exec "$(dirname "$0")/../lab/soft-roce-vm.sh" --prepare
