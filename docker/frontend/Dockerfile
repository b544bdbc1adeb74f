# The frontend: a JRE and one jar. docker/build.sh builds it, from the root of the checkout.

# Any image with bash and Java 17 or later.
ARG BASE=eclipse-temurin:21-jre-noble

FROM ${BASE} AS layers
COPY frontend-service/target/frontend-service.jar /jars/
RUN java -Djarmode=tools -jar /jars/frontend-service.jar extract --layers --destination /layers

FROM ${BASE}
# What changes least comes first, so that an upgrade pulls little.
COPY --from=layers /layers/dependencies/ /opt/baton/lib/
COPY scripts/baton /opt/baton/bin/
COPY --from=layers /layers/application/ /opt/baton/lib/
ENV SERVER_ADDRESS=0.0.0.0
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["/opt/baton/bin/baton"]
CMD ["frontend"]
