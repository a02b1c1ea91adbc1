# One archive page for each language and month that has news.
class MonthlyArchives < Jekyll::Generator
  def generate(site)
    site.posts.docs.group_by { |post| post.url[%r{\A/\w+/news/\d+/\d+}] }.each do |folder, posts|
      page = Jekyll::PageWithoutAFile.new(site, site.source, folder, "index.html")
      page.data.merge!("layout" => "page", "title" => folder, "posts" => posts)
      site.pages << page
    end
  end
end
