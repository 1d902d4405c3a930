# Three nodes with security on, each in its own directory under ../cluster. See docs/install.md.
name: rondel

x-node: &node
  build:
    context: ..
    dockerfile: packaging/Dockerfile
  # Only their owner can read the keys.
  user: ${RONDEL_OWNER:?set it to the UID:GID that owns the cluster directory}
  restart: on-failure
  stop_grace_period: 2m

services:
  db1:
    <<: *node
    command: [start, --dir, /var/lib/rondel, --set, nodename=db1@172.28.87.11]
    volumes: ["../cluster/db1:/var/lib/rondel"]
    ports: ["127.0.0.1:8087:8087", "127.0.0.1:8098:8098"]
    networks:
      nodes:
        ipv4_address: 172.28.87.11
  db2:
    <<: *node
    command: [start, --dir, /var/lib/rondel, --set, nodename=db2@172.28.87.12]
    volumes: ["../cluster/db2:/var/lib/rondel"]
    ports: ["127.0.0.1:8187:8087", "127.0.0.1:8198:8098"]
    networks:
      nodes:
        ipv4_address: 172.28.87.12
  db3:
    <<: *node
    command: [start, --dir, /var/lib/rondel, --set, nodename=db3@172.28.87.13]
    volumes: ["../cluster/db3:/var/lib/rondel"]
    ports: ["127.0.0.1:8287:8087", "127.0.0.1:8298:8098"]
    networks:
      nodes:
        ipv4_address: 172.28.87.13

# A node's name holds its address, so the addresses are fixed.
networks:
  nodes:
    ipam:
      config:
        - subnet: 172.28.87.0/24
