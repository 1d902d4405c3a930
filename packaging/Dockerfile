# Build from the top of the unpacked tarball: docker build -f packaging/Dockerfile -t rondel .
# A JRE will not do: Chronicle Map runs the compiler.
FROM eclipse-temurin:25-jdk

RUN useradd --system --uid 8087 rondel && install -d -o rondel /var/lib/rondel
COPY lib /opt/rondel/lib
COPY bin /opt/rondel/bin
COPY rondel.jar LICENSE /opt/rondel/
ENV PATH=/opt/rondel/bin:$PATH

USER rondel
WORKDIR /var/lib/rondel
VOLUME /var/lib/rondel
# PB, HTTP and the link between nodes.
EXPOSE 8087 8098 8099
ENTRYPOINT ["rondel"]
CMD ["start", "--dir", "/var/lib/rondel"]
