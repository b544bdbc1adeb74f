# Both workers, with llama.cpp, rdma-core and UCX. docker/build.sh builds it, from the root of the checkout.

# cpu, cuda or rocm.
ARG VARIANT=cpu
# These replace the variant's own images: the one that ships, and the one that compiles llama.cpp.
ARG BASE
ARG BUILD_BASE=${BASE}
# Empty for a base that has these already, and UCX and rdma-core too. Ubuntu's libucx0 does not belong here: it can
# bring Ubuntu's own, older HIP runtime with it.
ARG PACKAGES="openjdk-21-jre-headless ca-certificates libgomp1 libcap2-bin"

FROM ${BUILD_BASE:-ubuntu:24.04} AS build-cpu
FROM ${BUILD_BASE:-nvidia/cuda:12.8.1-devel-ubuntu24.04} AS build-cuda
FROM ${BUILD_BASE:-rocm/dev-ubuntu-24.04:7.2.4-complete} AS build-rocm
FROM ${BASE:-ubuntu:24.04} AS run-cpu
FROM ${BASE:-nvidia/cuda:12.8.1-runtime-ubuntu24.04} AS run-cuda
FROM ${BASE:-rocm/dev-ubuntu-24.04:7.2.4-complete} AS run-rocm

FROM build-${VARIANT} AS llama
ARG VARIANT
# Empty to compile nothing, and mount a llama.cpp of your own at /opt/llama.
ARG LLAMA_TAG=v0.9.0
# Such as "80;90" or "gfx942". build-llama.sh has the defaults; fewer compile sooner.
ARG GPU_TARGETS
COPY docker/worker/build-llama.sh /
RUN /build-llama.sh /opt/llama "${VARIANT}" "${LLAMA_TAG}" "${GPU_TARGETS}"

FROM run-${VARIANT} AS fabrics
ARG PACKAGES
# Empty to keep the UCX and rdma-core of the base, such as a NIC vendor's.
ARG FABRICS=${PACKAGES:+conda-forge}
COPY docker/worker/install-fabrics.sh docker/worker/fabrics.sha256 /
RUN /install-fabrics.sh /opt/fabrics "${FABRICS}"

FROM run-${VARIANT} AS system
ARG PACKAGES
RUN if [ -n "${PACKAGES}" ]; then \
      apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${PACKAGES} && \
      rm -rf /var/lib/apt/lists; \
    fi
COPY --from=fabrics /opt/fabrics/ /opt/fabrics/
# In the loader's cache, ahead of any copy in the base, since setpriv below starts without LD_LIBRARY_PATH.
RUN if [ -d /opt/fabrics/lib ]; then echo /opt/fabrics/lib >/etc/ld.so.conf.d/00-fabrics.conf && ldconfig; fi
ENV PATH=${PATH}:/opt/fabrics/bin
# A container's capabilities reach a user other than root only through a file that carries them. This one passes on
# IPC_LOCK, and only if the container was granted it.
RUN mkdir -p /opt/baton/bin /models /kv && chown 10001:10001 /models /kv && \
    cp "$(command -v setpriv)" /opt/baton/bin/setpriv && \
    setcap cap_ipc_lock+p /opt/baton/bin/setpriv

FROM system AS layers
COPY prefill-service/target/prefill-service.jar decode-service/target/decode-service.jar /jars/
RUN for role in prefill decode; do \
      java -Djarmode=tools -jar /jars/${role}-service.jar extract --layers --force --destination /${role} && \
      mkdir -p /layers && cp -R /${role}/. /layers || exit 1; \
    done

FROM system
# What changes least comes first, so that an upgrade pulls little.
COPY --from=llama /opt/llama/ /opt/llama/
COPY --from=layers /layers/dependencies/ /opt/baton/lib/
COPY scripts/baton /opt/baton/bin/
COPY --from=layers /layers/application/ /opt/baton/lib/
# JNA unpacks its native part under XDG_CACHE_HOME. Binding beyond loopback makes BATON_CLUSTER_TOKEN compulsory.
ENV LANG=C.UTF-8 LLAMA_HOME=/opt/llama BATON_CACHE=/models XDG_CACHE_HOME=/tmp BATON_WORKER_BIND_ADDRESS=0.0.0.0
# Where NVIDIA's driver keeps kernels that it has to compile. The user has no home, and a pod's /tmp is small.
ENV CUDA_CACHE_PATH=/models/cuda-kernels
USER 10001:10001
EXPOSE 8100 8101 8200 8201
ENTRYPOINT ["/opt/baton/bin/baton"]
