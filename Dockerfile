# Untested: see docs/server.md.
FROM python:3.12-slim
COPY pyproject.toml README.md LICENSE NOTICE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[server]" && useradd --create-home hatesieve
USER hatesieve
WORKDIR /home/hatesieve
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/ready')"]
ENTRYPOINT ["hatesieve", "serve", "--host", "0.0.0.0"]
