gates: {requirements: [{variable: count.quotes, operator: ">=", required: 1}]}
