FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /build
COPY pom.xml ./
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 mvn -B -q -Dquick -Dmaven.test.skip package
RUN java -Djarmode=tools -jar target/sluice.jar extract --layers --destination layers

FROM eclipse-temurin:25-jre
WORKDIR /app
# The libraries come first, so that a change to Sluice replaces only a small layer.
COPY --from=build /build/layers/dependencies/ ./
COPY bin/jvm.options ./
COPY --from=build /build/layers/application/ ./
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["sh", "-c", "exec java @/app/jvm.options $JAVA_OPTS -jar /app/sluice.jar \"$@\"", "sluice"]
CMD ["start"]
