"""The map page and the JSON endpoint. Start at `app.create_app`.

The page sends its whole state, and `page.Page` answers with all that it is to show. Each view is a class in
`views` and a script of the same name in `scripts/`, where `page.js` is the place to start.
"""
