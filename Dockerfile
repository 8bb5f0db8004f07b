FROM python:3.11-slim-trixie AS build
WORKDIR /src
COPY requirements/run.txt requirements/
RUN python -m venv /opt/linger && /opt/linger/bin/pip install --no-cache-dir --requirement requirements/run.txt
COPY README.md pyproject.toml ./
COPY libs libs
COPY services services
RUN /opt/linger/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-trixie
COPY --from=build /opt/linger /opt/linger
RUN install --directory --owner 10001 --group 10001 /data
ENV PATH=/opt/linger/bin:$PATH LINGER_DATA=/data GRPC_VERBOSITY=error
USER 10001:10001
EXPOSE 8750
ENTRYPOINT ["linger-server"]
CMD ["up", "--host", "0.0.0.0"]
