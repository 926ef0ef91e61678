FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --pack-destination /tmp

FROM node:24-bookworm-slim
# tini reaps the browser's processes, and passes SIGTERM on.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates chromium ffmpeg fonts-liberation fonts-noto-cjk tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /tmp/steadyhand-*.tgz /tmp/
RUN npm install --global /tmp/steadyhand-*.tgz && npm cache clean --force && install -d -o node -m 700 /data
USER node
WORKDIR /data
ENV STEADYHAND_HOME=/data
ENTRYPOINT ["tini", "--", "steadyhand"]
CMD ["worker"]
