# From the repository's root: docker build -f docker/Dockerfile -t oddcam .

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY Makefile go.mod go.sum ./
RUN make setup && go mod download
COPY . .
ARG VERSION=0.0~docker
RUN make dist VERSION="$VERSION"

FROM debian:bookworm-slim
COPY --from=build /src/bin/oddcam_*.deb /tmp/
RUN useradd --uid 10001 --user-group --groups video --home-dir /var/lib/oddcam --shell /usr/sbin/nologin oddcam \
 && install -d -o oddcam -g oddcam -m 750 /var/lib/oddcam \
 && apt-get update \
 && apt-get install -y --no-install-recommends curl /tmp/oddcam_*.deb \
 && rm -rf /tmp/oddcam_*.deb /var/lib/apt/lists/*

# By number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /var/lib/oddcam
ENV XDG_STATE_HOME=/var/lib/oddcam
VOLUME /var/lib/oddcam
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["curl", "-fsS", "--noproxy", "*", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["oddcam"]
# Beyond loopback the page needs ODDCAM_TOKEN.
CMD ["demo", "--listen", ":8080"]
