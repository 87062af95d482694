#!/usr/bin/env bash
# Runs a command beside a one-node Slurm on loopback, whose files are all in one scratch folder.
set -euo pipefail

[[ $EUID == 0 ]] || { echo "Slurm's daemons need root." >&2; exit 2; }
command -v slurmctld munged >/dev/null || {
  apt-get update -qq && apt-get install -y -qq slurm-wlm munge
}

root=$(mktemp -d)
chmod 755 "$root"
export SLURM_CONF=$root/slurm.conf # from here on, Slurm's commands see this cluster alone
daemons=()
stop() {
  scancel --user root 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$root"
}
trap stop EXIT

host=$(hostname -s)
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$root/munge.socket,cred_expire=10
StateSaveLocation=$root/state
SlurmdSpoolDir=$root/spool
SlurmctldPidFile=$root/slurmctld.pid
SlurmdPidFile=$root/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
KillWait=3
JobRequeue=0
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=main Nodes=$host Default=YES State=UP
EOF

mkdir "$root/state" "$root/spool"
mungekey --create --keyfile "$root/munge.key"
munged --foreground --force --key-file "$root/munge.key" --socket "$root/munge.socket" \
  --pid-file "$root/munge.pid" --seed-file "$root/munge.seed" 2>"$root/munge.log" &
daemons+=($!)
sleep 1
for daemon in slurmctld slurmd; do
  $daemon -D >"$root/$daemon.log" 2>&1 &
  daemons+=($!)
done

for _ in $(seq 30); do
  if sinfo --noheader 2>/dev/null | grep -q idle; then
    "$@"
    exit
  fi
  sleep 1
done
tail "$root"/*.log >&2
exit 1
