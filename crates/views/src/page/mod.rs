//! The one page that shows every view. As a file it holds its view; as an MCP App it asks its host.

use crate::colours::Colour;

/// It can load nothing and reach nobody.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
                      img-src data: blob:";
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 4] = [
    include_str!("blocks.js"),
    include_str!("charts.js"),
    include_str!("scene.js"),
    include_str!("start.js"),
];

/// `view` is from [`crate::View::to_json`], or `null` for an app. `library` is plotly.js, which a
/// view with no charts does without.
pub fn page(view: &str, library: &str) -> String {
    let (scale, scripts) = (serde_json::json!(Colour::scale()), SCRIPTS.concat());
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>bem-mcp</title>
<style>{STYLE}</style>
<body>
<noscript>This page draws itself with JavaScript. Save it, and open it in a browser.</noscript>
<script type="application/json" id="view">{view}</script>
<script>{library}</script>
<script>"use strict";
const SCALE = {scale};
{scripts}</script>
</html>
"#
    )
}
