# docker build -t aerie .
# It runs as the official Redis image does: as user 999, in /data, with redis-server's arguments.

FROM maven:3.10-eclipse-temurin-25 AS build
COPY . /source
RUN /source/bin/build-image /opt/aerie

FROM debian:stable-slim
COPY --from=build /opt/aerie /opt/aerie
COPY distribution/src/docker/entrypoint /usr/local/bin/
ENV XDG_CACHE_HOME=/opt/aerie/cache

# The first run of each program creates its class cache, so nothing outside /data is written later.
RUN groupadd --system --gid 999 aerie \
    && useradd --system --uid 999 --gid aerie --no-create-home aerie \
    && install -d -o aerie -g aerie /data \
    && ln -s /opt/aerie/bin/aerie-server /opt/aerie/bin/aerie-cli /opt/aerie/bin/aerie-check /usr/local/bin/ \
    && ln -s aerie-server /usr/local/bin/redis-server \
    && ln -s aerie-cli /usr/local/bin/redis-cli \
    && aerie-server --version \
    && aerie-cli --help >/dev/null \
    && chmod -R a+rX /opt/aerie/cache

USER 999:999
VOLUME /data
WORKDIR /data
EXPOSE 6379
ENTRYPOINT ["entrypoint"]
CMD ["aerie-server"]
