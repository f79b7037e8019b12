# From the repository's root: docker build -f docker/Dockerfile -t oddcam .

FROM golang:1.26-trixie AS build
WORKDIR /src
COPY Makefile go.mod go.sum ./
RUN make setup && go mod download
COPY . .
ARG VERSION=0.0~docker
RUN make dist VERSION="$VERSION"

FROM debian:trixie-slim
# OpenCV's packages bring what only a window or a map would load, above all Mesa's drivers and their compiler.
ARG UNUSED="/usr/lib/*/libLLVM* /usr/lib/*/libgallium* /usr/lib/*/libz3.* /usr/lib/*/dri /usr/lib/*/qt5 \
  /usr/share/proj /usr/share/gdal /usr/share/X11 /usr/share/mime /usr/share/libwacom"
RUN --mount=from=build,source=/src/bin,target=/built \
    useradd --uid 10001 --user-group --groups video --home-dir /var/lib/oddcam --shell /usr/sbin/nologin oddcam \
 && install -d -o oddcam -g oddcam -m 750 /var/lib/oddcam \
 && apt-get update \
 && apt-get install -y --no-install-recommends curl /built/oddcam_*.deb \
 && rm -rf /var/lib/apt/lists/* $UNUSED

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
