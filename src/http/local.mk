# Only magitap-http links these, so that no other program needs the libraries.
http_sources = \
  src/http/client_watch.c src/http/client_watch.h \
  src/http/decoder.c src/http/decoder.h \
  src/http/headers.c src/http/headers.h \
  src/http/http.h \
  src/http/refusal.c src/http/refusal.h \
  src/http/request.c src/http/request.h \
  src/http/server.c \
  src/http/upstream.c src/http/upstream.h
