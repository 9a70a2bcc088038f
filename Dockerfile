FROM node:22-trixie-slim AS build
WORKDIR /opt/kapso
COPY package.json package-lock.json .npmrc ./
# `prepare` builds, and the source is not here yet: this layer should last until the lock file changes.
RUN npm pkg delete scripts.prepare && npm ci --no-audit --no-fund
COPY . .
RUN npm run build
# The agent programs are development dependencies. The image keeps them, at the versions that the tests ran.
RUN for agent in @anthropic-ai/claude-code @openai/codex; do \
      npm pkg set "dependencies.$agent=*" && npm pkg delete "devDependencies.$agent" || exit; \
    done \
 && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-trixie-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap ca-certificates curl git openssh-client redis-server time tini \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/kapso /opt/kapso
RUN ln -s /opt/kapso/bin/kapso /opt/kapso/node_modules/.bin/claude /opt/kapso/node_modules/.bin/codex /usr/local/bin/ \
 && install -d -o node -g node -m 700 /var/lib/kapso

# The base image's `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
ENV KAPSO_HOME=/var/lib/kapso KAPSO_HOST=0.0.0.0 KAPSO_PORT=7878
WORKDIR /var/lib/kapso
VOLUME /var/lib/kapso
EXPOSE 7878
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
  CMD ["sh", "-c", "curl --fail --silent --noproxy '*' http://127.0.0.1:$KAPSO_PORT/healthz"]
ENTRYPOINT ["tini", "--", "kapso"]
CMD ["serve"]
