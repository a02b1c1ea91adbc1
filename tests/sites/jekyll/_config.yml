title: Language News
permalink: /:categories/:year/:month/:day/:title/
timezone: UTC
defaults:
  - scope: {path: ""}
    values: {layout: page}
