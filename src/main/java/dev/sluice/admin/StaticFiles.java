package dev.sluice.admin;

import dev.sluice.auth.AdminTokens;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.springframework.http.CacheControl;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistry;
import org.springframework.web.servlet.config.annotation.ViewControllerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Serves the console and the JSON Schemas. They are the same for everyone and so need no token; the
 * console sends one with each call to the API.
 */
record StaticFiles(AdminTokens tokens) implements WebMvcConfigurer, HandlerInterceptor {
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  @Override
  public void addResourceHandlers(ResourceHandlerRegistry registry) {
    for (String folder : tokens.isEmpty() ? List.of("schemas") : List.of("schemas", "console")) {
      // Files in a jar have a fixed date, so a cached one could outlive an upgrade.
      registry
          .addResourceHandler("/" + folder + "/**")
          .addResourceLocations("classpath:/" + folder + "/")
          .setUseLastModified(false)
          .setCacheControl(CacheControl.noStore());
    }
  }

  @Override
  public void addViewControllers(ViewControllerRegistry registry) {
    if (!tokens.isEmpty()) {
      // The page names its files relative to this path, so that it works under a proxy's prefix.
      registry.addViewController("/console").setViewName("forward:/console/index.html");
      registry.addRedirectViewController("/console/", "../console");
    }
  }

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry.addInterceptor(this).addPathPatterns("/console/**");
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    response.setHeader("Content-Security-Policy", POLICY);
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Referrer-Policy", "no-referrer");
    return true;
  }
}
