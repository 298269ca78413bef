ARG NODE_IMAGE=node:26-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json tsconfig.build.json ./
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM ${NODE_IMAGE}
# Git trusts only repositories of its own user, and a mounted one belongs to somebody on the host.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git git-lfs openssh-client tini \
  && rm -rf /var/lib/apt/lists/* \
  && git config --system safe.directory '*' \
  && install --directory --owner=node --group=root --mode=770 /var/cache/skill-catalog

WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/package.json ./
COPY LICENSE ./
COPY skills skills
# A checkout made under a strict umask would leave these unreadable for the user below.
RUN chmod -R a+rX package.json LICENSE skills \
  && chmod a+x dist/cli/main.js \
  && ln -s /app/dist/cli/main.js /usr/local/bin/skill-catalog

ENV NODE_ENV=production SKILL_CATALOG_LISTEN_HOST=0.0.0.0 XDG_CACHE_HOME=/var/cache
# The user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080

HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.SKILL_CATALOG_LISTEN_PORT || 8080}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]

# Node does not reap the helpers that a timed-out git leaves behind. tini does, even when it is not process 1.
ENTRYPOINT ["tini", "-s", "--", "node", "--max-semi-space-size=8", "--heap-growing-percent=20", "--no-allocation-site-pretenuring", "/app/dist/cli/main.js"]
CMD ["serve"]
