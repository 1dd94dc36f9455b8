FROM python:3.11-slim
RUN pip install --no-cache-dir torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
COPY . /source
RUN pip install --no-cache-dir /source && rm -r /source \
    && useradd --create-home waypost && install -d -o waypost -m 700 /data
USER waypost
ENV WAYPOST_DATA=/data
ENTRYPOINT ["waypost"]
