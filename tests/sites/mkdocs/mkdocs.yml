site_name: Widget Manual
site_url: https://docs.example.org/
theme:
  name: null
  custom_dir: theme
