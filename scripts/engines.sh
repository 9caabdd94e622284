#!/bin/sh
# A Docker engine and a podman of the tests' own, which share nothing with any that the machine has.
#
#   engines.sh unpack PARTS        Unpack Debian's packages into PARTS/engines. Nothing is installed.
#   engines.sh serve PARTS FOLDER  Run both, as root, with all their state in FOLDER, until stdin closes.
#
# `serve` prints "docker" and "podman", each once it has run the image `box`, and then "ready".
# The clients are FOLDER/bin/docker, docker-compose, podman and sudo. Keep FOLDER short: it holds sockets.
set -eu
parts=$2
root=$parts/engines

unpack() {
  mkdir -p "$root.part/lists/partial" "$root.part/archives/partial"
  cd "$root.part"
  apt="apt-get -qq -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD -o Debug::NoLocking=1 -o APT::Sandbox::User=$(id -un)"
  $apt update
  # Newer releases have the client in a package of its own. Libraries that the machine lacks come along.
  $apt install --yes --download-only --reinstall --no-install-recommends \
    docker.io containerd runc tini podman conmon busybox-static libarchive-tools sudo \
    $($apt download --print-uris docker-cli >/dev/null 2>&1 && echo docker-cli)
  for package in archives/*.deb; do dpkg -x "$package" unpacked; done
  mv unpacked "$root"
  rm -r "$root.part"
}

client() {
  name=$1
  shift
  cat >"$folder/bin/$name" <<END
#!/bin/sh
unset DOCKER_CONTEXT DOCKER_TLS_VERIFY CONTAINER_HOST CONTAINER_CONNECTION
export PATH='$PATH' LD_LIBRARY_PATH='$LD_LIBRARY_PATH' DOCKER_HOST='unix://$folder/d.sock'
export DOCKER_CONFIG='$folder/config' CONTAINERS_CONF='$CONTAINERS_CONF'
exec $* "\$@"
END
  chmod +x "$folder/bin/$name"
}

wait_for() {
  for _ in $(seq 1200); do
    "$folder/bin/$1" info >/dev/null 2>&1 && return
    kill -0 "$2" || break
    sleep 0.1
  done
  return 1
}

# It sees an /etc of its own, in which root may run anything.
sudo_of_our_own() {
  echo "root:x:0:0::$folder:/bin/sh" >etc/passwd
  echo root:x:0: >etc/group
  echo "127.0.0.1 $(uname -n)" >etc/hosts
  printf 'Defaults use_pty\nroot ALL=(ALL) NOPASSWD: ALL\n' >etc/sudoers
  printf '%s required pam_permit.so\n' auth account session >etc/pam.d/other
  mounts="mount --bind $root/usr/libexec /usr/libexec && mount --bind $folder/etc /etc"
  client sudo "unshare --mount sh -c '$mounts && exec \"\$@\"' sh '$root/usr/bin/sudo'"
}

serve() {
  cd "$folder"
  export PATH="$root/usr/bin:$root/usr/sbin:$root/bin:$root/sbin:/usr/sbin:/usr/bin:/sbin:/bin"
  LD_LIBRARY_PATH=$(echo "$root"/usr/lib/*-linux-gnu* "$root"/lib/*-linux-gnu* | tr ' ' :)
  export LD_LIBRARY_PATH CONTAINERS_CONF="$folder/containers.conf"
  mkdir -p bin config/cli-plugins image/bin image/tmp state etc/pam.d
  # Both engines write to fixed places there. These mounts end with the namespace.
  mount -t tmpfs tmpfs state
  for fixed in /run /var/lib /var/cache /dev/shm; do mount -t tmpfs tmpfs $fixed; done
  # podman calls itself without LD_LIBRARY_PATH to clean up, and `run --rm` waits for that.
  ldconfig -X -C "$folder/ld.so.cache" $(echo "$LD_LIBRARY_PATH" | tr : ' ') 2>/dev/null
  mount --bind ld.so.cache /etc/ld.so.cache

  cp "$(command -v busybox)" image/bin/busybox
  for tool in $(busybox --list | grep -vx busybox); do ln -s busybox "image/bin/$tool"; done
  tar cf box.tar -C image .

  echo "{\"deprecated-key-path\": \"$folder/key.json\"}" >daemon.json
  dockerd --config-file daemon.json -H "unix://$folder/d.sock" --data-root "$folder/state/docker" \
    --exec-root /run/docker --storage-driver vfs --bridge none --iptables=false --ip-forward=false \
    --ip-masq=false >docker.log 2>&1 &
  docker=$!
  cat >containers.conf <<END
[containers]
default_ulimits = []
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "runc"
conmon_path = ["$(command -v conmon)"]
[engine.runtimes]
runc = ["$(command -v runc)"]
END
  echo '{"default": [{"type": "insecureAcceptAnything"}]}' >policy.json
  echo '{}' >config/config.json
  ln -s "$parts/compose/bin/docker-compose" config/cli-plugins/
  client docker "'$root/usr/bin/docker'"
  client docker-compose "'$parts/compose/bin/docker-compose'"
  # podman has no daemon, so its client joins these namespaces.
  client podman "nsenter --target $outer --mount --net --pid=/proc/$outer/ns/pid_for_children --wd=." \
    "'$root/usr/bin/podman' --root '$folder/state/podman' --storage-driver vfs"
  sudo_of_our_own

  podman="podman --root $folder/state/podman --storage-driver vfs"
  try="run --rm --network none box true"
  { $podman import --signature-policy policy.json box.tar box && $podman $try; } >podman.log 2>&1 && echo podman
  wait_for docker $docker && { bin/docker import box.tar box && bin/docker $try; } >>docker.log 2>&1 && echo docker
  echo ready
  cat >/dev/null
  # This removes their cgroups, which outlive a namespace.
  bin/docker ps -aq | xargs -r bin/docker rm -f >/dev/null || true
  $podman rm --all --force --time 0 >/dev/null || true
}

case $1 in
  unpack) unpack ;;
  # As process 1 of a namespace, the script takes every daemon, container and mount with it when it ends.
  serve) exec unshare --net --mount --pid --fork --kill-child --mount-proc sh "$0" inside "$2" "$3" $$ ;;
  inside) folder=$3 outer=$4 && serve ;;
esac
