# Stand-ins for the official images, with the users, paths and programs that we rely on in those.
ARG DEBIAN_IMAGE

FROM ${DEBIAN_IMAGE} AS debian
RUN apt-get update -qq

# The context is the Rust toolchain's folder.
FROM debian AS rust
RUN apt-get install -y -qq --no-install-recommends ca-certificates gcc libc6-dev >/dev/null
COPY bin/cargo bin/rustc /usr/local/bin/
COPY lib /usr/local/lib

FROM debian AS redis
RUN apt-get install -y -qq --no-install-recommends redis-server >/dev/null \
    && install -d -o redis -g redis /data
WORKDIR /data

FROM debian AS prometheus
RUN apt-get install -y -qq --no-install-recommends prometheus wget >/dev/null \
    && install -d -o nobody /prometheus
USER nobody
WORKDIR /prometheus
ENTRYPOINT ["/bin/prometheus"]

FROM debian AS caddy
RUN apt-get install -y -qq --no-install-recommends caddy >/dev/null
ENTRYPOINT ["caddy"]

# The context is a folder of programs that were built outside.
FROM scratch AS binaries
COPY bem-mcp bem-worker /usr/local/bin/
