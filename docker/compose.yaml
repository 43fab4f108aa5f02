name: e2l

services:
  label-studio:
    image: heartexlabs/label-studio:1.23.2
    restart: unless-stopped
    ports:
      - ${STUDIO_ADDRESS:-127.0.0.1:8080}:8080
    environment:
      LABEL_STUDIO_USERNAME: ${ADMIN_EMAIL:?set it in .env}
      LABEL_STUDIO_PASSWORD: ${ADMIN_PASSWORD:?set it in .env}
      LABEL_STUDIO_USER_TOKEN: ${API_TOKEN:?set it in .env}
      LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN: "true"
      LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK: "true"
      # Both guards stay on. This is every reserved range, less the backend's one address.
      USE_DEFAULT_BANNED_SUBNETS: "false"
      USER_ADDITIONAL_BANNED_SUBNETS: "\
        172.16.0.0/13,172.24.0.0/14,172.28.0.0/16,172.29.0.0/18,172.29.64.0/20,172.29.80.0/22,\
        172.29.84.0/23,172.29.86.0/29,172.29.86.8/31,172.29.86.11/32,172.29.86.12/30,\
        172.29.86.16/28,172.29.86.32/27,172.29.86.64/26,172.29.86.128/25,172.29.87.0/24,\
        172.29.88.0/21,172.29.96.0/19,172.29.128.0/17,172.30.0.0/15,0.0.0.0/8,10.0.0.0/8,\
        100.64.0.0/10,127.0.0.0/8,169.254.0.0/16,192.0.0.0/24,192.0.2.0/24,192.88.99.0/24,\
        192.168.0.0/16,198.18.0.0/15,198.51.100.0/24,203.0.113.0/24,224.0.0.0/3,::/127,\
        ::ffff:0:0/96,::ffff:0:0:0/96,64:ff9b::/96,64:ff9b:1::/48,100::/64,2001::/32,\
        2001:20::/28,2001:db8::/32,2002::/16,fc00::/7,fe80::/10,ff00::/8"
    volumes:
      - studio-data:/label-studio/data

  backend:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        NEURAL: ${NEURAL:-false}
    restart: unless-stopped
    init: true
    environment:
      LABEL_STUDIO_URL: http://label-studio:8080
      LABEL_STUDIO_API_KEY: ${API_TOKEN:?set it in .env}
      ML_BACKEND_URL: http://backend.internal:9090
      BASIC_AUTH_USER: e2l
      BASIC_AUTH_PASS: ${BACKEND_PASSWORD:?set it in .env}
    working_dir: /files
    volumes:
      - backend-data:/data
      - ./files:/files
    networks:
      default:
        ipv4_address: 172.29.86.10
        # Label Studio silently makes no webhook for a host name without a dot.
        aliases: [backend.internal]
    cap_drop: [ALL]

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.86.0/24
          ip_range: 172.29.86.128/25

volumes:
  studio-data:
  backend-data:
