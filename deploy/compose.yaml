# Linger and PostgreSQL on one machine. See docs/deploying.md.
name: linger

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: linger
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, linger]
      interval: 2s
      retries: 30

  linger:
    build: ..
    restart: unless-stopped
    init: true
    read_only: true
    stop_grace_period: 30s
    env_file:
      - {path: linger.env, required: false}
    environment:
      LINGER_DATABASE_URL: postgresql://linger@postgres/linger
      PGPASSWORD: ${POSTGRES_PASSWORD}
      LINGER_PUBLIC_URL: ${LINGER_PUBLIC_URL:-http://127.0.0.1:8750}
    ports:
      - 127.0.0.1:8750:8750
    volumes:
      - data:/data
    tmpfs: [/tmp]
    depends_on:
      postgres:
        condition: service_healthy

volumes:
  postgres:
  data:
