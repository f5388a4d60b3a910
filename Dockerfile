FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /build
COPY pom.xml ./
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 mvn -B -q -Dquick -Dmaven.test.skip package

# The ahead-of-time cache fits only the JVM that recorded it. Its training run needs Postgres.
FROM eclipse-temurin:25-jre AS prepare
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends postgresql
COPY bin/prepare bin/jvm.options /build/
COPY --from=build /build/target/sluice.jar /build/
RUN /build/prepare /build/sluice.jar /app

FROM eclipse-temurin:25-jre
WORKDIR /app
# The libraries come first, so that a change to Sluice leaves their layer as it is.
COPY --from=prepare /app/lib/ lib/
COPY --from=prepare /build/jvm.options /app/sluice.jar /app/sluice.aot ./
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["sh", "-c", "exec java @/app/jvm.options -XX:AOTCache=/app/sluice.aot $JAVA_OPTS -jar /app/sluice.jar \"$@\"", "sluice"]
CMD ["start"]
