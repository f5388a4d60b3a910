package dev.sluice.shapes;

import dev.sluice.replication.ShapeException;
import dev.sluice.sync.ApiException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The route of the shape API: checks the secret, the method and the load, and turns refusals into
 * responses.
 */
public final class ShapeServlet extends HttpServlet {
  public static final String PATH = "/v1/shape";

  private static final Logger LOG = LoggerFactory.getLogger(ShapeServlet.class);

  private final transient @Nullable ShapeService service;
  private final transient Semaphore seats;
  private final int maxRequests;

  /** With no service, the API is off. */
  public ShapeServlet(@Nullable ShapeService service, int maxRequests) {
    this.service = service;
    this.maxRequests = maxRequests;
    seats = new Semaphore(maxRequests);
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response) {
    var reply = new Reply(request, response);
    try {
      if (service == null) {
        reply.error(
            HttpServletResponse.SC_NOT_FOUND,
            "The shape API is off. Set shapes.secret in the service's configuration.");
      } else if (request.getMethod().equals("OPTIONS")) {
        reply.preflight();
      } else {
        answerOrRefuse(service, request, reply);
      }
    } catch (IOException _) {
      // The client has gone.
      response.setStatus(HttpServletResponse.SC_BAD_REQUEST);
    }
  }

  private void answerOrRefuse(ShapeService shapes, HttpServletRequest request, Reply reply)
      throws IOException {
    try {
      var given = new Parameters(request.getQueryString());
      if (!shapes.settings().accepts(given.get("secret"))
          && !shapes.settings().accepts(given.get("api_secret"))) {
        reply.error(HttpServletResponse.SC_UNAUTHORIZED, "The secret is missing or wrong.");
      } else if (!seats.tryAcquire()) {
        reply.error(
            HttpServletResponse.SC_SERVICE_UNAVAILABLE,
            Map.of(
                "code",
                "concurrent_request_limit_exceeded",
                "message",
                "Too many requests at once: the limit is "
                    + maxRequests
                    + ". See api.parameters.max_concurrent_connections."));
      } else {
        try {
          answer(shapes, request, given, reply);
        } finally {
          seats.release();
        }
      }
    } catch (ShapeException e) {
      reply.refuse(e);
    } catch (ApiException e) {
      reply.refuse(new ShapeException(null, e.description()));
    } catch (InterruptedException _) {
      reply.refuse(new ShapeException(null, "The service is shutting down."));
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      LOG.warn("A request for a shape failed: {}", e.toString());
      reply.refuse(
          new ShapeException(
              null, "A database is not answering. The service's log has the cause."));
    }
  }

  private static void answer(
      ShapeService shapes, HttpServletRequest request, Parameters given, Reply reply)
      throws IOException, InterruptedException {
    switch (request.getMethod()) {
      case "GET", "HEAD" -> shapes.read(given, Subset.inQuery(given), reply);
      case "POST" -> {
        byte[] body = request.getInputStream().readNBytes(Subset.MAX_BODY_BYTES + 1);
        if (body.length > Subset.MAX_BODY_BYTES) {
          // A client that is cut off while it sends may never read the refusal.
          request.getInputStream().readNBytes(Subset.MAX_BODY_BYTES);
          reply.error(
              HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE,
              "The body is over the limit of 1 MiB.");
        } else {
          Subset inBody = Subset.inBody(body);
          shapes.read(given, inBody == null ? Subset.inQuery(given) : inBody, reply);
        }
      }
      case "DELETE" -> {
        if (shapes.settings().allowDeletion()) {
          shapes.delete(given, reply);
        } else {
          reply.error(
              HttpServletResponse.SC_METHOD_NOT_ALLOWED,
              "DELETE is off. See shapes.allow_deletion.");
        }
      }
      default ->
          reply.error(
              HttpServletResponse.SC_METHOD_NOT_ALLOWED,
              "This path takes GET, HEAD, POST and DELETE.");
    }
  }

  @Override
  public void destroy() {
    if (service != null) {
      service.close();
    }
  }
}
