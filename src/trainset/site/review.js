// Inserts a review without compiling it as an AngularJS template, so that braces in the data stay text.
angular.module("dbt").directive("trainsetReview", () => (scope, element, attributes) => {
  scope.$watch(attributes.trainsetReview, (html) => { element[0].innerHTML = html || ""; });
});

// Replaces the highlighting of search results, which inserts names, descriptions and code as HTML.
function trainsetHighlight(text, pattern) {
  const container = document.createElement("div");
  let index = 0;
  for (const match of text && pattern ? text.matchAll(pattern) : []) {
    const span = Object.assign(document.createElement("span"), { className: "search-result-match", textContent: match[0] });
    container.append(text.slice(index, match.index), span);
    index = match.index + match[0].length;
  }
  container.append((text || "").slice(index));
  return container.innerHTML;
}
